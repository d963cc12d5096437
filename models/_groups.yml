version: 2

groups:
  - name: poststrat
    owner: {name: poststrat}
