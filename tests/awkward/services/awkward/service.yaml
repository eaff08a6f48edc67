endpoint: awkward.example.com
defaults:
  methods: {create: false}
