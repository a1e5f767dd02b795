// Package sqlv1 embeds version 1 of the SQL and its data. Package sqlmodel describes the files' format.
package sqlv1

import "embed"

const (
	// Version names this SQL in reports. A view whose meaning changes starts a new one.
	Version = "v1"
	// PricesDate is when data/prices.csv was last checked against its sources.
	PricesDate = "2027-01-02"
)

// Files holds the SQL and the data.
//
//go:embed */*.sql reports/*/*.sql data/*.csv
var Files embed.FS
