kind: FarmEgg
message: example.farm.v1.Egg
