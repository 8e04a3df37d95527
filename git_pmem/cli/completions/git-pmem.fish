function __git_pmem_candidates
    set -l words (commandline -opc)
    set -l start (contains -i -- pmem $words; or echo 1)
    set -l current (commandline -ct)
    git-pmem complete -- $words[(math $start + 1)..] "$current" 2>/dev/null
end
complete -c git-pmem -f -a '(__git_pmem_candidates)'
complete -c git -f -n '__fish_seen_subcommand_from pmem' -a '(__git_pmem_candidates)'
