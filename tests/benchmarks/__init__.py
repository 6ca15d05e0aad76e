"""What tests/bench runs. Each module with a function `run(rounds: int) -> None` is a part."""
