# shellcheck shell=bash
# Bash completion for ashlar. Commands, options and choices come from its own --help.
_ashlar() {
    local program=$1 word=$2 previous=$3 words
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | sed -En 's/^  ([a-z-]+) .*/\1/p')"
    elif [[ $word == -* ]]; then
        words="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -Eo -- '--[a-z-]+')"
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -En "s/.*$previous ([a-z]+\|[a-z|]+).*/\1/p")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$word")
}

complete -o default -F _ashlar ashlar
