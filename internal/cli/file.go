package cli

import "github.com/tokenlake/tokenlake/internal/atomicfile"

// ReplaceFile atomically writes an output file that the user named.
func ReplaceFile(path string, data []byte) error { return atomicfile.ReplaceFile(path, data) }
