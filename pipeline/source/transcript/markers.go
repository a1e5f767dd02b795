package transcript

import (
	"regexp"
	"strings"
)

var frameworkTag = regexp.MustCompile(
	`<(?i)(/?)(system-reminder|command-name|task-notification|local-command-[\w-]*|user-prompt-submit-hook)(?:\s[^<>]{0,200})?>`)

// measureMarkers returns the length of the client's tagged spans in text, joined by newlines.
// If no tag is closed, it measures the lines that contain an opening tag.
func measureMarkers(text string) int64 {
	if !strings.Contains(text, "<") {
		return 0
	}
	var spans []string
	var ends []int // of the spans
	openTags := map[string]int{}
	for _, tag := range frameworkTag.FindAllStringSubmatchIndex(text, -1) {
		isClosing, name := tag[3] > tag[2], strings.ToLower(text[tag[4]:tag[5]])
		start, isOpen := openTags[name]
		switch {
		case !isClosing && !isOpen:
			openTags[name] = tag[0]
		case isClosing && isOpen:
			for last := len(spans) - 1; last >= 0 && ends[last] > start; last-- { // nested tags count once
				start, spans, ends = min(start, ends[last]-len(spans[last])), spans[:last], ends[:last]
			}
			spans, ends = append(spans, text[start:tag[1]]), append(ends, tag[1])
			delete(openTags, name)
		}
	}
	if len(spans) == 0 && len(openTags) > 0 {
		for line := range strings.SplitSeq(text, "\n") {
			if hasOpeningTag(line) {
				spans = append(spans, line)
			}
		}
	}
	return CountUTF16(strings.Join(spans, "\n"))
}

func hasOpeningTag(line string) bool {
	for _, tag := range frameworkTag.FindAllStringSubmatch(line, -1) {
		if tag[1] == "" {
			return true
		}
	}
	return false
}
