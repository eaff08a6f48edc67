kind: EventarcChannelConnection
message: google.cloud.eventarc.v1.ChannelConnection
