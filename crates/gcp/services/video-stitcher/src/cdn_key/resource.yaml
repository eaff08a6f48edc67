kind: VideoStitcherCDNKey
message: google.cloud.video.stitcher.v1.CdnKey
crd: {group: videostitcher}
acronyms: [CDN]
extraFields:
  status.observedState: {type: {}}
