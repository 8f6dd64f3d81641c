# @package calibrators.venn_abers
method: venn_abers
