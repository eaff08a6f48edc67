endpoint: awkward.example.com
