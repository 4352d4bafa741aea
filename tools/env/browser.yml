# The browser in which the console is tested.
channels: [conda-forge]
dependencies:
  - firefox=157.0
  - geckodriver=0.37.1
  - gtk3
  - alsa-lib
  - fonts-conda-forge
