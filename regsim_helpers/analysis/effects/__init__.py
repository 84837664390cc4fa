"""What a change in each of the user's variables does to the response."""
