"""Speed, accuracy and fault-tolerance measurements. Not part of the package."""
