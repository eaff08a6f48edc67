# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GymMat
message: gym.v1.Mat
