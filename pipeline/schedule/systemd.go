package schedule

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
)

const (
	systemdService = "tokenlake-nightly.service"
	systemdTimer   = "tokenlake-nightly.timer"

	systemdServiceFormat = `[Unit]
Description=Ingest coding agents' logs and write last week's report

[Service]
Type=oneshot
ExecStart=%s
Nice=10
`
	systemdTimerFormat = `[Unit]
Description=Run tokenlake every night

[Timer]
OnCalendar=*-*-* %02d:%02d:00
Persistent=true

[Install]
WantedBy=timers.target
`
)

var systemdEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`, `$`, `$$`)

// systemd keeps the entry as a service and a timer of the user's service manager.
type systemd struct{ homeDirectory string }

func (systemd) Name() string { return "systemd" }

func (systemd) Probe(ctx context.Context) error { return runSystemctl(ctx, "show-environment") }

func (systemd) QuoteArgument(arg string) string {
	if plainArgumentPattern.MatchString(arg) {
		return arg
	}
	return `"` + systemdEscaper.Replace(arg) + `"`
}

func (s systemd) RenderFiles(entry Entry) []File {
	args := entry.Args
	// systemd rejects quotes and backslashes in a program's path, and does not unescape $$ there.
	if strings.ContainsAny(args[0], `'"\$`) {
		args = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, args...)
	}
	return []File{
		{s.getUnitPath(systemdService), fmt.Sprintf(systemdServiceFormat, joinArguments(args, s.QuoteArgument, " "))},
		{s.getUnitPath(systemdTimer), fmt.Sprintf(systemdTimerFormat, entry.Hour, entry.Minute)},
	}
}

func (s systemd) ReadFiles(context.Context) ([]File, error) {
	return readExistingFiles(s.getUnitPath(systemdService), s.getUnitPath(systemdTimer))
}

func (systemd) IsActive(ctx context.Context) bool {
	return runSystemctl(ctx, "is-active", systemdTimer) == nil
}

func (s systemd) Install(ctx context.Context, entry Entry) error {
	for _, file := range s.RenderFiles(entry) {
		if err := atomicfile.ReplaceFile(file.Path, []byte(file.Content)); err != nil {
			return err
		}
	}
	if err := runSystemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	return runSystemctl(ctx, "enable", "--now", systemdTimer)
}

// Remove deletes the units even if the service manager is unreachable, so that they do not start at the next login.
func (s systemd) Remove(ctx context.Context) error {
	disableErr := runSystemctl(ctx, "disable", "--now", systemdTimer)
	for _, name := range []string{filepath.Join("timers.target.wants", systemdTimer), systemdTimer, systemdService} {
		if err := os.Remove(s.getUnitPath(name)); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return cmp.Or(disableErr, runSystemctl(ctx, "daemon-reload"))
}

// getUnitPath ignores $XDG_CONFIG_HOME, because the service manager does not inherit the shell's variables.
func (s systemd) getUnitPath(name string) string {
	return filepath.Join(s.homeDirectory, ".config", "systemd", "user", name)
}

func runSystemctl(ctx context.Context, args ...string) error {
	_, err := runCommand(ctx, "", append([]string{"systemctl", "--user"}, args...)...)
	return err
}
