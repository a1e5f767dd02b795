package schedule

import (
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
)

const (
	launchdLabel = "local.tokenlake.nightly"

	launchdPlistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>` + launchdLabel + `</string>
  <key>ProgramArguments</key>
  <array>
    %s
  </array>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Hour</key><integer>%d</integer>
    <key>Minute</key><integer>%d</integer>
  </dict>
  <key>StandardErrorPath</key>
  %s
</dict>
</plist>
`
)

// launchd keeps the entry as a launch agent in the user's GUI domain.
type launchd struct{ homeDirectory string }

func (launchd) Name() string { return "launchd" }

func (launchd) Probe(context.Context) error {
	_, err := exec.LookPath("launchctl")
	return err
}

func (launchd) QuoteArgument(arg string) string {
	return "<string>" + html.EscapeString(arg) + "</string>"
}

func (l launchd) RenderFiles(entry Entry) []File {
	logPath := filepath.Join(l.homeDirectory, "Library", "Logs", "tokenlake.log")
	return []File{{l.getPlistPath(), fmt.Sprintf(launchdPlistFormat,
		joinArguments(entry.Args, l.QuoteArgument, "\n    "), entry.Hour, entry.Minute, l.QuoteArgument(logPath))}}
}

func (l launchd) ReadFiles(context.Context) ([]File, error) {
	return readExistingFiles(l.getPlistPath())
}

func (launchd) IsActive(ctx context.Context) bool {
	_, err := runCommand(ctx, "", "launchctl", "print", getLaunchdDomain()+"/"+launchdLabel)
	return err == nil
}

func (l launchd) Install(ctx context.Context, entry Entry) error {
	file := l.RenderFiles(entry)[0]
	if err := atomicfile.ReplaceFile(file.Path, []byte(file.Content)); err != nil {
		return err
	}
	if err := l.unloadAgent(ctx); err != nil { // bootstrap fails for an agent that is already loaded
		return err
	}
	_, err := runCommand(ctx, "", "launchctl", "bootstrap", getLaunchdDomain(), file.Path)
	return err
}

func (l launchd) Remove(ctx context.Context) error {
	if err := l.unloadAgent(ctx); err != nil {
		return err
	}
	return os.Remove(l.getPlistPath())
}

func (l launchd) unloadAgent(ctx context.Context) (err error) {
	if l.IsActive(ctx) {
		_, err = runCommand(ctx, "", "launchctl", "bootout", getLaunchdDomain()+"/"+launchdLabel)
	}
	return err
}

func (l launchd) getPlistPath() string {
	return filepath.Join(l.homeDirectory, "Library", "LaunchAgents", launchdLabel+".plist")
}

func getLaunchdDomain() string { return "gui/" + strconv.Itoa(os.Getuid()) }
