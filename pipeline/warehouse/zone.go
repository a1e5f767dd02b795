package warehouse

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must resolve on machines without a zone database
)

// ErrUnknownZone is returned for a time zone that does not exist.
var ErrUnknownZone = errors.New("unknown time zone")

// setTimeZone chooses the zone that DuckDB opens with: name, or the local one. It returns the same zone for Go.
func (e *executor) setTimeZone(ctx context.Context, name string) (*time.Location, error) {
	unknownErr := fmt.Errorf("%w %q", ErrUnknownZone, name)
	if name == "" || name == "local" {
		name, unknownErr = parseTZVariable(cmp.Or(os.Getenv("TZ"), "/etc/localtime")), fmt.Errorf("%w TZ=%q", ErrUnknownZone, os.Getenv("TZ"))
	}
	e.zoneName = name
	if zone, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		return zone, nil
	}
	// DuckDB finds the system's zone on every platform, and accepts a name in any letter case.
	err := e.query(ctx, "", "select current_setting('TimeZone')", func(rows *sql.Rows) error {
		rows.Next()
		return rows.Scan(&name)
	})
	if errors.Is(err, ErrUnknownZone) {
		return nil, unknownErr
	} else if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%w %q", ErrUnknownZone, name)
	}
	return zone, nil
}

// fixedOffset matches a POSIX rule without daylight saving, such as JST-9. The zones named Etc/GMT count their hours the same way.
var fixedOffset = regexp.MustCompile(`^(?:[A-Za-z]{3,}|<[^>]+>)([+-]?[0-9]{1,2})(?::00)*$`)

// parseTZVariable returns the name of the zone that a value of TZ selects, or "" for the system's. DuckDB
// would take the system's for every value that is not exactly a name.
func parseTZVariable(tz string) string {
	tz = strings.TrimPrefix(tz, ":")
	if match := fixedOffset.FindStringSubmatch(tz); match != nil {
		hours, _ := strconv.Atoi(match[1]) // the pattern matches only digits
		return fmt.Sprintf("Etc/GMT%+d", hours)
	}
	if filepath.IsAbs(tz) || tz == "localtime" {
		path, _ := filepath.EvalSymlinks(tz) // a missing file selects no zone
		_, tz, _ = strings.Cut(path, "/zoneinfo/")
	}
	return strings.TrimPrefix(tz, "posix/")
}
