kind: BigLakeTable
message: google.cloud.bigquery.biglake.v1.Table
crd: {group: bigquerybiglake, otherVersions: [v1alpha1], version: v1beta1}
acronyms: [URI]
identity: {variables: {database: {name: parentDatabaseRef, ref: {kind: BigLakeDatabase}}}}
