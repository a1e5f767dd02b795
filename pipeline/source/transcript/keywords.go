package transcript

import "strings"

// keywordLengthLimit excludes long prompts, in which these phrases are usually part of a specification.
const keywordLengthLimit = 150

// The class is stored at ingest, so a change to keywords requires new adapter versions.
var keywords = []struct {
	class   string
	phrases []string
}{
	{"rejection", []string{"that is wrong", "this is wrong", "still broken", "stop doing", "不正确", "弄错", "还是不行"}},
	{"misunderstanding", []string{"not what i asked", "not what i meant", "you misunderstood", "理解错", "不是我要的"}},
	{"undo", []string{"roll it back", "undo this", "change it back", "撤回", "改回去"}},
	{"redo", []string{"start over", "do it again", "重做", "重新来"}},
}

func classifyKeywords(text string, length int64) string {
	if length >= keywordLengthLimit {
		return ""
	}
	text = strings.ToLower(text)
	for _, group := range keywords {
		for _, phrase := range group.phrases {
			if strings.Contains(text, phrase) {
				return group.class
			}
		}
	}
	return ""
}
