"""The input stack that all platforms share. A platform supplies devices that send single events, and a seat."""
