kind: DeviceStreamingSession
message: google.cloud.devicestreaming.v1.DeviceSession
acronyms: [ID]
health: {states: {FINISHED: Down}}
