"""What each input command does, such as clicking, typing or choosing. `act` has the stages that all pass through."""
