package sample

import (
	"strconv"
	"strings"
)

// text is the escaped content of a JSON string.
type text string

func (t text) countTokens() int64 { return int64(len(t)*2/7 + 1) }

// truncate returns at most n bytes, ending at a space.
func (t text) truncate(n int) text {
	if n >= len(t) {
		return t
	}
	return t[:strings.LastIndexByte(string(t[:n]), ' ')+1]
}

func escapeJSON(s string) text {
	quoted := strconv.Quote(s)
	return text(quoted[1 : len(quoted)-1])
}

// textPool is a long text whose substrings are the generated texts, so that generating one costs only a copy.
type textPool text

// drawText returns about n bytes between two spaces, so that no escape or character is split.
func (p textPool) drawText(random randomSource, n int) text {
	n = min(n, len(p)*3/4)
	rest := string(p[random.IntN(len(p)-n-1000):])
	rest = rest[strings.IndexByte(rest, ' ')+1:]
	return text(rest[:n+strings.IndexByte(rest[n:], ' ')])
}

// language holds the words and text pools of prompts, files and command output.
type language struct {
	nouns, verbs      []string
	code, logs, prose textPool
}

var (
	english = [2]string{
		"order cart invoice session token user account price ledger queue batch route schema index cursor report tenant coupon refund address payload worker config metric shipment webhook",
		"load parse build merge check fetch store render retry resolve update validate flush encode",
	}
	nonLatin = [2]string{
		"订单 购物车 发票 会话 用户 价格 注文 請求書 セッション 주문 사용자 заказ счёт очередь отчёт طلب فاتورة आदेश παραγγελία 📦",
		"加载 解析 构建 合并 検証する 更新する 확인 загрузить проверить تحديث 🚀",
	}
)

// In a template, ¤ is a noun, § a verb, № a number and ¶ a short hash.
var (
	codeLines = []string{
		"func (s *¤Service) §_¤(ctx context.Context, ¤ID string) (*¤, error) {\n",
		"\t¤, err := s.¤.§(ctx, ¤ID, №)\n",
		"\tif err != nil {\n\t\treturn nil, fmt.Errorf(\"§ ¤ %q: %w\", ¤ID, err)\n\t}\n",
		"\tfor _, ¤ := range ¤.items {\n\t\ttotal += ¤.amount * №\n\t}\n",
		"\t// We § the ¤ first, because the ¤ may still hold an older ¤ of the same ¤.\n",
		"\treturn &¤{ID: \"¶\", Limit: №}, nil\n}\n\n",
		"import { §_¤, type ¤ } from \"../¤/¤\";\n",
		"export const §_¤ = async (¤: ¤Input): Promise<¤[]> => {\n",
		"  const ¤ = await client.§(`/api/v2/¤/${¤.id}`, { retries: № });\n",
		"    def §_¤(self, ¤, timeout=№):\n        return self._¤.§(¤, strict=True)\n",
	}
	logLines = []string{
		"=== RUN   Test_§_¤/with_empty_¤\n--- PASS: Test_§_¤ (0.№s)\n",
		"ok  \texample.com/app/internal/¤\t0.№s\tcoverage: 8№ statements\n",
		"internal/¤/¤.go:№:\tif err := §_¤(ctx, ¤); err != nil {\n",
		"level=info msg=\"§ ¤ finished\" ¤_id=¶ duration=№ms attempt=№\n",
		"{\"level\":\"warn\",\"¤\":\"¶\",\"message\":\"slow ¤ while trying to § the ¤\",\"ms\":№}\n",
		"¶ § the ¤ before the ¤ is written to the ¤ (#№)\n",
		"-rw-r--r-- 1 dev dev № src/¤/§_¤.ts\n",
		"    at §_¤ (node_modules/¤/dist/¤.js:№:№)\n",
	}
	proseLines = []string{
		"I will § the ¤ and then § each ¤. ", "The ¤ fails when the ¤ is empty. ",
		"Please § the ¤ for ticket №. ", "Next, `§_¤` needs to § its ¤.\n\n",
		"That leaves the \"¤\" case, where we § № rows. ", "Can the ¤ § without a ¤? ",
	}
)

func newLanguage(random randomSource, words [2]string) *language {
	l := &language{nouns: strings.Fields(words[0]), verbs: strings.Fields(words[1])}
	l.code = l.buildPool(random, codeLines, 1<<20)
	l.logs = l.buildPool(random, logLines, 2<<20)
	l.prose = l.buildPool(random, proseLines, 1<<18)
	return l
}

func (l *language) buildPool(random randomSource, templates []string, size int) textPool {
	var all strings.Builder
	for all.Len() < size {
		all.WriteString(l.expandTemplate(random, pickUniform(random, templates)))
	}
	return textPool(escapeJSON(all.String()))
}

func (l *language) expandTemplate(random randomSource, template string) string {
	var out strings.Builder
	out.Grow(2 * len(template))
	for _, r := range template {
		switch r {
		case '¤':
			out.WriteString(pickUniform(random, l.nouns))
		case '§':
			out.WriteString(pickUniform(random, l.verbs))
		case '№':
			out.WriteString(strconv.Itoa(random.drawInt(1, 400)))
		case '¶':
			out.WriteString(random.drawHex(8))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
