// Command report computes and renders reports on the usage and cost of the calls in the lake.
package main

import "github.com/tokenlake/tokenlake/internal/cli/reportcmd"

func main() { reportcmd.Program.Main() }
