// Command ingest copies the usage in coding agents' logs into the lake.
package main

import "github.com/tokenlake/tokenlake/internal/cli/ingestcmd"

func main() { ingestcmd.Program.Main() }
