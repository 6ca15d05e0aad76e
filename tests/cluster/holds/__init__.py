"""The parts of test_rules_hold.py. They follow the manual, and use none of the product's code."""
