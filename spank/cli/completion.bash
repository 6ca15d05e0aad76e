# Bash completion for spolicy. It takes the commands and flags from spolicy's own --help.
# shellcheck shell=bash

_spolicy() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} choices=''
  # Bash splits --gate=plugin into three words.
  if [[ $word == = ]]; then
    word=''
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -n 's/^  \([-a-z]*\) .*/\1/p')
  elif [[ ${COMP_WORDS[1]} == explain && $flag == -- ]]; then
    choices='sbatch salloc srun'
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
    choices=''
  elif [[ $flag == --on-error ]]; then
    choices='allow reject'
  elif [[ $flag == --gate ]]; then
    choices='plugin controller'
  elif [[ $flag == --format ]]; then
    choices='text markdown html'
  elif [[ $flag == --lua-version ]]; then
    choices='5.1 5.2 5.3 5.4'
  elif [[ $flag == --user ]]; then
    choices=$(compgen -u -- "$word")
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[-a-z]*\) .*/\1/p')
  elif [[ ${COMP_WORDS[1]} == why ]]; then
    choices=$(squeue --me --noheader --states=PENDING --format=%F 2>/dev/null)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _spolicy spolicy
