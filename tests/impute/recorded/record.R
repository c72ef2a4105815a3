# Writes patients.csv, which is invented, and R's answers for it. Run it in this folder.
# It needs mice, mitml, nnet, MASS and jsonlite.
suppressMessages(library(mice))
set.seed(5)
n <- 400
age <- round(rnorm(n, 55, 12))
kg <- round(exp(rnorm(n, 4.3 + 0.002 * (age - 55), 0.17)), 1)
ward <- c("east", "north", "west")[max.col(cbind(0, 0.03 * (age - 55), -0.4) - log(rexp(3 * n)))]
smokes <- ifelse(runif(n) < plogis(-0.6 - 0.02 * (age - 55)), "yes", "no")
latent <- 0.04 * (age - 55) + 0.04 * (kg - 75) + 0.7 * (smokes == "yes") +
  c(east = 0, north = 0.6, west = -0.5)[ward] + rlogis(n)
d <- data.frame(age, kg, ward, smokes, grade = findInterval(latent, c(-0.4, 1.3)), ill = 1 * (latent > 0.8))
d$kg[runif(n) < plogis(-1.3 + 0.03 * (age - 55) + 0.5 * d$ill)] <- NA
d$ward[runif(n) < 0.15] <- NA
d$smokes[runif(n) < plogis(-1.8 + 0.6 * d$ill)] <- NA
write.csv(d, "patients.csv", row.names = FALSE, na = "", quote = FALSE)
d <- read.csv("patients.csv", stringsAsFactors = TRUE, na.strings = "")

table_of <- function(fits, ...) {
  pooled <- pool(fits, ...)
  told <- summary(pooled, conf.int = TRUE)
  list(
    estimate = told$estimate, se = told$std.error, df = told$df, p = told$p.value,
    ci_low = told[["2.5 %"]], fmi = pooled$pooled$fmi
  )
}
d1 <- function(fits, fewer, df) unname(mitml::testModels(
  fits$analyses, fewer$analyses, "D1", df.com = df
)$test[1, 1:4])

few <- mice(d[-5], m = 6, printFlag = FALSE)
fits <- with(few, glm(ill ~ age + kg + ward + smokes, binomial))
fewer <- with(few, glm(ill ~ age + kg + smokes, binomial))
ratios <- sapply(fewer$analyses, deviance) - sapply(fits$analyses, deviance)
out <- list(
  estimates = t(sapply(fits$analyses, coef)), covariances = lapply(fits$analyses, vcov),
  pooled = list("394" = table_of(fits), "20" = table_of(fits, 20), "inf" = table_of(fits, Inf)),
  ward = list("394" = d1(fits, fewer, 394), "20" = d1(fits, fewer, 20), "inf" = d1(fits, fewer, NULL)),
  ward_ratios = ratios, ward_d2 = mitml:::.D2(ratios, 2)[1:3]
)

# So many imputations that mice's own chance plays almost no part.
out$binomial <- table_of(with(
  mice(d[-5], m = 150, printFlag = FALSE), glm(ill ~ age + kg + ward + smokes, binomial)
))
many <- mice(transform(d[-6], grade = factor(grade)), m = 150, printFlag = FALSE)
out$multinomial <- table_of(with(many, nnet::multinom(grade ~ age + kg + ward + smokes, trace = FALSE)))
out$ordinal <- table_of(with(many, MASS::polr(grade ~ age + kg + ward + smokes, Hess = TRUE)))
jsonlite::write_json(out, "answers.json", digits = I(12), auto_unbox = TRUE, pretty = TRUE)
