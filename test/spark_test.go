package test

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/internal/sample"
)

var sparkEnv = flag.String("spark", "", "the directory of a conda environment created from spark/environment.yml")

// specialCharacterName needs every kind of escape in a Spark script.
const specialCharacterName = "it's a [b,c]; ${d}"

// buildTeamLake returns a lake of six users' exports. One is in a subdirectory,
// two overlap, and one has a stale file that its manifest does not list.
func buildTeamLake(t *testing.T) testLake {
	team := testLake{t, filepath.Join(t.TempDir(), specialCharacterName)}
	for _, member := range []struct{ user, directory, home string }{
		{"user-1", "", generateSampleHome(t, sample.Options{Seed: 1, Calls: 1200, Days: 40})},
		{"user-2", specialCharacterName, generateSampleHome(t, sample.Options{Seed: 3, Calls: 800, Days: 21})},
		{"user-3", "", extractScenarioHome(t, "unlogged")},
		{"user-4", "", extractScenarioHome(t, "sid-code")},
		{"user-5", "", extractScenarioHome(t, "sql")},
		{"user-6", "", extractScenarioHome(t, "sql")},
	} {
		personalLake, export := newLake(t), filepath.Join(t.TempDir(), "export")
		personalLake.ingest(member.home)
		personalLake.requireSuccess(ingestcmd.Program, "export", export, "--user", member.user)
		requireNoError(t, os.CopyFS(filepath.Join(team.dir, member.directory), os.DirFS(export)))
	}
	files, err := fs.Glob(os.DirFS(team.dir), "rtk_runs/*/*/*.parquet")
	requireNoError(t, err)
	listed := filepath.Join(team.dir, files[0])
	requireNoError(t, os.Link(listed, strings.TrimSuffix(listed, ".parquet")+"99.parquet"))
	return team
}

func TestSparkRowsMatchDuckDB(t *testing.T) {
	if *sparkEnv == "" {
		t.Skip("make test-spark runs it")
	}
	t.Setenv("TOKENLAKE_NOW", sampleNow)
	// Exports have no ingest log and no project paths, so a personal lake covers those.
	personalLake := testLake{t, filepath.Join(t.TempDir(), specialCharacterName)}
	personalLake.ingest(extractScenarioHome(t, "coverage"))
	lakes := []struct {
		testLake
		name  string
		flags []string
	}{
		{buildTeamLake(t), "team", []string{"--tz", "America/St_Johns", "--since", "2026-11-25"}},
		{personalLake, "own", []string{"--project", "/work/shop", "--source", "claude,codex"}},
	}
	var views, queries, scripts []string
	for _, view := range describeViews(t) {
		if view.Model.Portable {
			views, queries = append(views, view.Name), append(queries, buildDumpQuery(view.Name))
		}
	}
	workDirectory := t.TempDir()
	for _, l := range lakes {
		scripts = append(scripts, l.name+".sql")
		l.requireSuccess(reportcmd.Program, append([]string{"sql", "--init", "--dialect", "spark", "--out", filepath.Join(workDirectory, l.name+".sql")}, l.flags...)...)
	}
	runSpark(t, workDirectory, views, scripts)

	compared := map[string]int{}
	for _, l := range lakes {
		lines, err := os.ReadFile(filepath.Join(workDirectory, l.name+".jsonl"))
		requireNoError(t, err)
		actual, expected := decodeLines(t, lines), queryRows[dumpedRow](l.testLake, strings.Join(queries, " union all "), l.flags...)
		t.Run(l.name, func(t *testing.T) {
			for _, view := range views {
				requireSameRows(t, view, expected, actual)
				compared[view] += len(filterRowsByView(view, actual))
			}
			if executors := filterRowsByView("executors", actual); len(executors) != 2 {
				t.Errorf("the executors that completed a task are %v, expected 2", executors)
			}
		})
	}
	for _, view := range views {
		if t.Logf("%-24s %5d rows compared", view, compared[view]); compared[view] == 0 {
			t.Errorf("%s has no rows", view)
		}
	}
	if stored, _ := fs.Glob(os.DirFS(workDirectory), "spark-warehouse/tokenlake/app-*"); len(stored) != 1 {
		t.Errorf("the intermediate tables are in %q, expected one directory for the application", stored)
	}
}

func runSpark(t *testing.T, workDirectory string, views, scripts []string) {
	dump, err := filepath.Abs(filepath.Join("spark", "dump.py"))
	requireNoError(t, err)
	bin := filepath.Join(*sparkEnv, "bin")
	spark := exec.CommandContext(t.Context(), filepath.Join(bin, "python"), append([]string{dump, strings.Join(views, ",")}, scripts...)...)
	spark.Dir = workDirectory
	spark.Env = []string{
		"HOME=" + workDirectory, "PATH=" + bin + ":/usr/bin:/bin", "JAVA_HOME=" + filepath.Join(*sparkEnv, "lib", "jvm"), "LC_ALL=C.UTF-8",
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost", "SPARK_LOCAL_DIRS=" + workDirectory, "SPARK_SCALA_VERSION=2.13",
		// The run is too short for the optimizing compiler to reduce the total time.
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1",
	}
	log, err := spark.CombinedOutput()
	t.Logf("%s", log)
	requireNoError(t, err)
}
