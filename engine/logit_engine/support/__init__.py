"""What every layer leans on: notices, progress, threads, compiling and safe writing."""
