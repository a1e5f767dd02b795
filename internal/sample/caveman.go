package sample

import "cmp"

const (
	cavemanRuleTokens = 1250
	cavemanRuleBytes  = cavemanRuleTokens * 7 / 2
)

// chooseCaveman enables or disables caveman for run.
func (sim *simulation) chooseCaveman(run *clientRun) {
	if run.agent != claude || run.parent != nil || sim.today.Before(sim.getDate(cavemanInstallDay)) {
		return
	}
	run.hasCaveman = sim.drawBool(0.5)
	run.hasModeChange = run.isFirst || run.hasCaveman != run.isCavemanActive
	if run.isCavemanActive = run.hasCaveman; run.hasCaveman && run.hasModeChange {
		run.contextTokens += cavemanRuleTokens
	}
}

// writeCaveman logs a mode change and updates the flag files.
func writeCaveman(h *home, run *clientRun, daysBeforeEnd int) error {
	const activeFlag = ".claude/.caveman-active"
	err := h.appendFile(".claude/.caveman-mode-log.jsonl", run.start, func(f logFile) {
		f.printf(`{"ts":%d,%s,"session_id":%q}`+"\n", run.start.UnixMilli(),
			selectIf(run.hasCaveman, `"mode":"full","prev":null`, `"mode":null,"prev":"full"`), run.id)
	})
	if daysBeforeEnd < 14 { // caveman deletes older files
		err = cmp.Or(err, h.replaceFile(".claude/.caveman-sessions/"+run.id+".mode", run.start, "%s", selectIf(run.hasCaveman, "full", "off")))
	}
	if run.hasCaveman {
		return cmp.Or(err, h.replaceFile(activeFlag, run.start, "full"))
	}
	return cmp.Or(err, h.removeFile(activeFlag))
}
