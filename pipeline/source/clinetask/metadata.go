package clinetask

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// metadata is what other files record about a task. Its log is valid without them, so their errors are ignored.
type metadata struct {
	project, parentTaskID string
	selections            []modelSelection // sorted by time
}

// modelSelection is the model that a task used from a time on.
type modelSelection struct {
	AtMS     source.Count `json:"ts"`
	Model    string       `json:"model_id"`
	Provider string       `json:"model_provider_id"`
}

// findSelection returns the last selection at or before atMS, or the zero value.
func (m *metadata) findSelection(atMS source.Count) modelSelection {
	if count := sort.Search(len(m.selections), func(i int) bool { return m.selections[i].AtMS > atMS }); count > 0 {
		return m.selections[count-1]
	}
	return modelSelection{}
}

func sortSelections(selections []modelSelection) []modelSelection {
	slices.SortStableFunc(selections, func(a, b modelSelection) int { return cmp.Compare(a.AtMS, b.AtMS) })
	return selections
}

func readClineSelections(file source.File) []modelSelection {
	var document struct {
		ModelUsage []modelSelection `json:"model_usage"`
	}
	_ = source.Decode(source.ReadSidecarFile(file.Path), &document)
	return sortSelections(document.ModelUsage)
}

// readClineProjects returns the working directory of each task in Cline's task history.
func readClineProjects(path string) map[string]string {
	var items []struct {
		ID        string `json:"id"`
		Directory string `json:"cwdOnTaskInitialization"`
	}
	// The history holds every task's prompt, so it can exceed the size limit of a sidecar file.
	data, _ := source.ReadFile(context.Background(), source.StatFile(path), source.NewDiscardSink(0))
	_ = source.Decode(data, &items)
	projects := make(map[string]string, len(items))
	for _, item := range items {
		projects[strings.Clone(item.ID)] = strings.Clone(item.Directory)
	}
	return projects
}

func readRooMetadata(ctx context.Context, itemFile, conversationFile source.File, out *source.Sink) metadata {
	var item struct {
		Workspace    string `json:"workspace"`
		ParentTaskID string `json:"parentTaskId"`
	}
	_ = source.Decode(source.ReadSidecarFile(itemFile.Path), &item)

	if conversationFile.Size > source.BufferBytes {
		defer out.ReserveLargeRecord()()
	}
	var messages []struct {
		Role    string       `json:"role"`
		AtMS    source.Count `json:"ts"`
		Content source.Raw   `json:"content"`
	}
	data, _ := source.ReadFile(ctx, conversationFile, source.NewDiscardSink(0))
	_ = source.Decode(data, &messages)
	var selections []modelSelection
	for _, message := range messages {
		if model := findModelTag(message.Content); message.Role == "user" && model != "" {
			selections = append(selections, modelSelection{AtMS: message.AtMS, Model: model})
		}
	}
	return metadata{project: item.Workspace, parentTaskID: item.ParentTaskID, selections: sortSelections(selections)}
}

var modelTagPattern = regexp.MustCompile(`<model>([\w./:@\[\]-]{1,200})</model>`)

// findModelTag returns the model in the environment details that end a user message, or "". The text before the
// details, and the terminal output at their start, can contain the same tag.
func findModelTag(content []byte) string {
	start := bytes.LastIndex(content, []byte("<environment_details>"))
	if start < 0 {
		return ""
	}
	tags := modelTagPattern.FindAllSubmatch(content[start:], -1)
	if len(tags) == 0 {
		return ""
	}
	return string(tags[len(tags)-1][1])
}
