package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"
)

// Both public catalogues are a few megabytes.
const (
	maxBytes     = 64 << 20
	fetchTimeout = time.Minute
)

// Load reads a catalogue from a file, or from an http or https URL.
func Load(ctx context.Context, location string) (*Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	body, name, err := openLocation(ctx, location)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxBytes>>20)
	}
	return Parse(name, data)
}

// openLocation also returns a name for messages, without the credentials or query of a URL.
func openLocation(ctx context.Context, location string) (body io.ReadCloser, name string, err error) {
	address, err := url.Parse(location)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		file, err := os.Open(location)
		return file, location, err
	}
	name = address.Scheme + "://" + address.Host + address.Path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, name, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, name, fmt.Errorf("fetch %s: %w", name, errors.Unwrap(err)) // the outer error includes the query
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close() // the status is the error to report
		return nil, name, fmt.Errorf("fetch %s: %s", name, response.Status)
	}
	return response.Body, name, nil
}
