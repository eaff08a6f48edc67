kind: FarmBarn
message: example.farm.v1.Barn
crd: {allowReplacement: true}
regionalEndpoint: true
createGraceSeconds: 30
busy: [{code: FAILED_PRECONDITION, message: being painted}]
mask:
  camelCase: true
  descend: [roof]
  oneAtATime: true
  only: [display_name, roof]
methods:
  create:
    request: {skip_inspection: {spec: skipInspection}}
  delete:
    request: {force: {forceWhen: {spec: demolition, equals: FORCE}}}
  routes: [{name: ResizeBarn, fields: [floor_area]}]
extraFields:
  spec.demolition: {description: With FORCE the stalls are deleted along with the barn.}
