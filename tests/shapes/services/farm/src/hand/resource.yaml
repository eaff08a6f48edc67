kind: FarmHand
message: example.farm.v1.Hand
identity: {idTemplate: "{id}@{project}.example.com", parentField: employer}
addedFields:
  member: {text: "hand:{address}"}
  bank_account: {read: {name: Payroll.GetPay, from: account}}
  lessons: {type: strings, appendOnly: true}
methods:
  routes:
    - {fields: [bank_account], name: Payroll.SetPay, request: {account: {field: bank_account}}}
    - {fields: [lessons], name: TeachHand}
mockValues: {address: "{id}"}
fields:
  bank_account: {sentAfterCreate: true}
