"""Training the window methods: an encoder, the activity detector, and a classifier of the frames before a tail."""
