kind: AwkwardRetyped
message: awkward.v1.Retyped
fields:
  size: {type: string}
  port: {type: integer}
  ratio: {type: number}
  enabled: {type: boolean}
  whole: {type: integer}
  large: {type: integer}
  percent: {type: number}
  flag: {type: string}
  script: {type: text}
  free: {type: json}
  settings: {type: json}
  switch: {type: boolean}
  one: {type: list}
  zone: {type: list, name: zones}
  parts: {type: single, name: part}
  codes: {itemType: string}
  quotas: {itemType: string}
  documents: {itemType: json}
  wrapped: {unwrap: count, type: string}
  wrapped_list: {unwrap: text}
  wrapped_map: {unwrap: text}
  beside: {entries: {key: id}}
  pairs: {entries: {key: lane, value: speed}}
  beneath: {entries: {key: id, value: part}}
  wrapped_entries: {entries: {key: id}, unwrap: count}
  observed_size: {type: string}
  arm_switch: {type: boolean}
  arm_wrapped: {unwrap: text}
  arm_list: {type: list}
  Retyped.Loop.inner: {type: single}
