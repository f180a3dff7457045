# Rscript praznik.R FILE ROWS COLUMNS K THREADS. FILE holds doubles, column by column, with the class last.
# Prints the seconds and the megabytes of the selection alone, and then the chosen positions, from 0.
library(praznik)
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[-1])
file <- file(arguments[1], "rb")
X <- as.data.frame(replicate(sizes[2], readBin(file, "double", sizes[1]), simplify = FALSE), col.names = 1:sizes[2])
y <- factor(readBin(file, "double", sizes[1]))
close(file)
invisible(MRMR(X[1:10], y, 2, threads = sizes[4]))
before <- gc(reset = TRUE)["Vcells", "used"]
start <- Sys.time()
chosen <- MRMR(X, y, sizes[3], threads = sizes[4])$selection
seconds <- as.numeric(Sys.time() - start, units = "secs")
cat(seconds, (gc()["Vcells", "max used"] - before) * 8 / 1e6, chosen - 1, "\n")
