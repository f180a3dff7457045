"""What each kind of target needs of a model, the models that have names, and fitting any model in a fold."""
