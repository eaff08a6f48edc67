kind: VillageNotice
message: example.village.v1.Notice
part: {of: VillageHall}
