#!/usr/bin/env bash
# Completes a directory that contains bin/ingest and bin/report, and archives it. make dist runs it.
set -euo pipefail
package=$1

cp -R LICENSE ./*.md docs "$package"

mkdir -p "$package"/completions/{bash,zsh,fish}
for program in ingest report; do
	"$package/bin/$program" --completion bash >"$package/completions/bash/$program"
	"$package/bin/$program" --completion zsh >"$package/completions/zsh/_$program"
	"$package/bin/$program" --completion fish >"$package/completions/fish/$program.fish"
done

# The programs are statically linked, so the archive must include the licenses of their dependencies.
"${GO:-go}" list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
	while read -r module dir; do
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) | sort |
			while read -r file; do
				printf '\n==== %s: %s ====\n\n' "$module" "${file##*/}"
				cat "$file"
			done
	done >"$package/THIRD-PARTY-LICENSES"

name=$(basename "$package")
cd "$package"
shasum -a 256 bin/* >SHA256SUMS
cd ..
tar -czf "$name.tar.gz" "$name"
shasum -a 256 "$name.tar.gz" >SHA256SUMS
rm -r "$name"
