package config

import (
	"os"

	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
)

// ReadText reads a user-edited text file, and returns it as UTF-8 with LF line endings and no byte order mark.
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return spreadsheet.DecodeText(data)
}
