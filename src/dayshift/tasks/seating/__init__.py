"""What `dayshift play` needs to seat a person in the model's place."""
