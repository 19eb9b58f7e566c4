"""Linux accessibility trees and actions, over AT-SPI. What is particular to one toolkit is in linux/toolkits."""
