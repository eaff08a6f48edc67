# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GymMember
message: gym.v1.Member
