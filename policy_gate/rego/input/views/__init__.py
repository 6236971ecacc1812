"""The stack in the shapes that policies for conftest and for plan JSON expect."""
