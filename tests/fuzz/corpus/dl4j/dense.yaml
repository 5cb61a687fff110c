backpropType: "Standard"
confs:
- layer: &first !<dense>
    nin: 4
    nout: 4
- layer: *first
