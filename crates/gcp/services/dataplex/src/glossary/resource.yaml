kind: DataplexGlossary
message: google.cloud.dataplex.v1.Glossary
fields: {labels: {}}
