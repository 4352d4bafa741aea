# Builds and tests the .NET driver.
channels: [conda-forge]
dependencies:
  - dotnet-sdk=10.0.401
  - openssl=3
