version: v2
lint:
  use: [STANDARD]
  ignore: [grpc] # The names of the health protocol are not ours to choose.
