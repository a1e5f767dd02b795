package report

import (
	"path"
	"slices"
	"strings"
)

// NewProjectLabeler returns a function that names a project by its last directory, or in full where two would share a name.
func NewProjectLabeler[T any](rows []T, getProject func(T) string) func(T) string {
	base := func(project string) string { return path.Base(strings.ReplaceAll(project, `\`, "/")) }
	owners := map[string]string{}
	for _, row := range rows {
		project := getProject(row)
		if owner, taken := owners[base(project)]; taken && owner != project {
			owners[base(project)] = ""
		} else if !taken {
			owners[base(project)] = project
		}
	}
	return func(row T) string {
		if project := getProject(row); project == "" || owners[base(project)] != project {
			return FormatName(project)
		}
		return base(getProject(row))
	}
}

// NewSessionLabeler returns a function that shortens a session id to its shortest unique prefix of 8 or more bytes.
// Some agents' ids begin with the time, and so need more.
func NewSessionLabeler[T any](rows []T, getID func(T) string) func(T) string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, getID(row))
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return func(row T) string {
		id, length := getID(row), 8
		i, _ := slices.BinarySearch(ids, id)
		for _, other := range ids[max(0, i-1):min(len(ids), i+2)] {
			for other != id && length < len(id) && strings.HasPrefix(other, id[:length]) {
				length++
			}
		}
		return FormatName(strings.ToValidUTF8(id[:min(length, len(id))], ""))
	}
}
