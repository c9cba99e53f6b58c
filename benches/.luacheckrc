-- wrk provides `wrk`, and calls the three functions.
globals = { "wrk", "init", "request", "done" }
max_line_length = 130
