"""What the evidence benchmark and the tests share."""
