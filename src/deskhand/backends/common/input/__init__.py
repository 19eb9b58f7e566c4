"""The input stack that all platforms share. A platform supplies a `Device` for each route, and a `BaseSeat`."""
