# Invents the tables in this folder, and records R's answers for them in answers.json.
# Run it here, with `Rscript record.R`. It needs survey, sandwich, car, MASS, nnet and jsonlite.
suppressMessages({
  library(survey); library(sandwich); library(car); library(MASS); library(nnet); library(splines)
})
options(warn = -1)
set.seed(17)
tight <- glm.control(1e-14, 100)
keep <- function(frame, name) {
  write.csv(frame, paste0(name, ".csv"), row.names = FALSE, quote = FALSE, na = "")
  read.csv(paste0(name, ".csv"), stringsAsFactors = TRUE)
}
three <- function(score) findInterval(score + rlogis(length(score)), c(-0.5, 0.9))

who <- sample(rep(1:60, sample(2:7, 60, TRUE)))
visits <- data.frame(
  patient_id = 100 + 3 * who, x = round(rnorm(length(who)), 2),
  arm = sample(c("a", "b", "c"), 60, TRUE)[who], shift = round(runif(length(who), 8, 10), 2),
  times = sample(1:3, length(who), TRUE)
)
score <- with(visits, 0.8 * x + 0.6 * (arm == "b") + rnorm(60)[who])
visits$grade <- three(score)
visits$y <- rbinom(length(who), 1, plogis(score))
visits <- keep(visits, "visits")

stratum <- rep(1:8, c(2, 2, 3, 4, 5, 2, 6, 4))
unit <- rep(seq_along(stratum), sample(9:18, length(stratum), TRUE))
poll <- data.frame(
  stratum = stratum[unit], psu = ave(stratum, stratum, FUN = seq_along)[unit],
  w = round(rlnorm(length(unit), 6, 0.6), 1), x = round(rnorm(length(unit)), 2),
  arm = sample(c("a", "b", "c"), length(unit), TRUE)
)
poll$young <- rbinom(length(unit), 1, 0.7) * (unit %% 4 > 0) * (poll$stratum != 2)
score <- with(poll, 0.8 * x + 0.6 * (arm == "b") + rnorm(length(stratum), 0, 0.6)[unit])
poll$grade <- three(score)
poll$y <- rbinom(length(unit), 1, plogis(score))
poll$x[sample(nrow(poll), 15)] <- NA
poll <- keep(poll, "poll")

trays <- data.frame(
  bench = rep(1:12, 4), dose = round(runif(48, 0, 4), 1), soil = sample(c("clay", "sand"), 48, TRUE),
  sown = sample(4:40, 48, TRUE)
)
trays$grown <- rbinom(48, trays$sown, plogis(-2 + trays$dose + rnorm(48, 0, 0.9)))
trays <- keep(trays, "trays")

table_of <- function(fit, covariance = vcov(fit), df = Inf, estimate = coef(fit)) {
  se <- sqrt(diag(covariance))
  list(estimate = unname(estimate), se = unname(se), p = unname(2 * pt(-abs(estimate / se), df)),
       ci_high = unname(estimate + qt(0.975, df) * se))
}
cuts_first <- function(fit, covariance, df = Inf) {
  order <- c(length(fit$coefficients) + seq_along(fit$zeta), seq_along(fit$coefficients))
  table_of(fit, covariance[order, order], df, c(fit$zeta, fit$coefficients))
}
# Neither package takes a multinomial fit, so its rows' influences are written out.
multinomial <- function(frame, each) {
  fit <- multinom(factor(grade) ~ x + arm, frame, weights = each, trace = FALSE, reltol = 1e-15, Hess = TRUE)
  x <- model.matrix(~ x + arm, frame)
  list(estimate = c(t(coef(fit))),
       influence = cbind(x * residuals(fit)[, 2], x * residuals(fit)[, 3]) %*% vcov(fit))
}
auc_influence <- function(p, y, w) {
  wins <- (sign(outer(p[y == 1], p[y == 0], "-")) + 1) / 2
  events <- w[y == 1] / sum(w[y == 1]); others <- w[y == 0] / sum(w[y == 0])
  auc <- drop(events %*% wins %*% others)
  z <- numeric(length(p))
  z[y == 1] <- (wins %*% others - auc) / sum(w[y == 1])
  z[y == 0] <- (events %*% wins - auc) / sum(w[y == 0])
  list(auc = auc, z = z)
}
out <- list()

clustered <- function(fit, by = visits$patient_id) table_of(fit, vcovCL(fit, by))
fit <- glm(y ~ x + arm, binomial, visits, control = tight)
out$clustered <- clustered(fit)
out$clustered_qic <- deviance(fit) + 2 * sum(solve(vcov(fit)) * vcovCL(fit, visits$patient_id))
found <- auc_influence(fitted(fit), visits$y, rep(1, nrow(visits)))
out$clustered_auc <- found$auc + c(-1, 1) * qnorm(0.975) * sqrt(60 * var(c(rowsum(found$z, visits$patient_id))))
out$clustered_crude <- clustered(glm(y ~ arm, binomial, visits, control = tight))
out$clustered_probit <- clustered(glm(y ~ x + arm, binomial("probit"), visits, control = tight))
out$clustered_counts <- clustered(glm(y ~ x + arm, binomial, visits, weights = times, control = tight))
fit <- glm(y ~ x * arm, binomial, visits, control = tight)
tests <- Anova(fit, test.statistic = "Wald", vcov. = vcovCL(fit, visits$patient_id))
out$clustered_tests <- list(chi2 = tests$Chisq, p = tests$`Pr(>Chisq)`)
fit <- polr(factor(grade) ~ x + arm, visits, Hess = TRUE, control = list(reltol = 1e-15))
out$clustered_ordinal <- cuts_first(fit, vcovCL(fit, visits$patient_id))
found <- multinomial(visits, rep(1, nrow(visits)))
out$clustered_multinomial <- table_of(NULL, 60 * var(rowsum(found$influence, visits$patient_id)), Inf, found$estimate)

fit <- glm(y ~ x + arm + offset(shift), binomial, visits, control = tight)
out$offset <- table_of(fit)
out$offset_fit <- list(deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit))
out$offset_predicted <- unname(fitted(fit))[1:8]
fit <- polr(factor(grade) ~ x + arm + offset(shift - 9), visits, Hess = TRUE, control = list(reltol = 1e-15))
fit$zeta <- fit$zeta + 9
out$offset_ordinal <- cuts_first(fit, vcov(fit))

surveyed <- function(design, formula = y ~ x + arm, link = "logit")
  svyglm(formula, design, family = quasibinomial(link), control = tight)
t_table <- function(fit) table_of(fit, df = fit$df.residual)
design <- svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = poll)
fit <- surveyed(design)
out$survey <- t_table(fit)
slopes <- -1
out$survey_fit <- list(deviance = deviance(fit),
  aic = deviance(fit) + 2 * sum(solve(fit$naive.cov[slopes, slopes]) * vcov(fit)[slopes, slopes]))
test <- regTermTest(fit, ~arm)
out$survey_test <- list(f = c(test$Ftest), p = c(test$p))
complete <- subset(design, !is.na(x))
found <- with(complete$variables, auc_influence(fitted(fit), y, w))
out$survey_auc <- found$auc + c(-1, 1) * qt(0.975, 27) * c(SE(svytotal(matrix(found$z), complete)))
out$survey_probit <- t_table(surveyed(design, link = "probit"))
out$survey_spline <- t_table(surveyed(complete, y ~ ns(x, 3)))
out$survey_subpopulation <- t_table(surveyed(subset(design, young == 1)))
out$survey_weights_only <- t_table(surveyed(svydesign(~1, weights = ~w, data = poll)))
out$survey_no_strata <- t_table(surveyed(svydesign(~stratum, weights = ~w, data = poll)))
out$survey_no_weights <- t_table(surveyed(svydesign(~psu, strata = ~stratum, nest = TRUE, data = poll)))
by_rows <- svydesign(~1, strata = ~stratum, weights = ~w, data = poll)
out$survey_no_units <- t_table(surveyed(by_rows))
out$survey_no_units_subpopulation <- t_table(surveyed(subset(by_rows, young == 1)))
lonely <- subset(poll, !(stratum == 1 & psu == 2))
out$survey_pooled <- t_table(surveyed(
  svydesign(~paste(stratum, psu), strata = ~pmax(stratum, 2), weights = ~w, data = lonely)))
fit <- svyolr(factor(grade) ~ x + arm, complete, control = list(reltol = 1e-15))
out$survey_ordinal <- cuts_first(fit, vcov(fit), fit$df.residual)
found <- multinomial(complete$variables, weights(complete) / mean(weights(complete)))
spread <- vcov(svytotal(found$influence / mean(weights(complete)), complete))
out$survey_multinomial <- table_of(NULL, spread, degf(complete) - 3, found$estimate)

formula <- cbind(grown, sown - grown) ~ dose + soil
fit <- glm(formula, binomial, trays, control = tight)
out$trials <- table_of(fit)
out$trials_fit <- list(deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit))
out$trials_rows <- lapply(list(
  pearson = residuals(fit, "pearson"), deviance = residuals(fit), cook = cooks.distance(fit)), unname)
out$trials_tests <- drop1(fit, test = "LRT")$LRT[-1]
out$trials_robust <- table_of(fit, sandwich(fit))
out$trials_clustered <- clustered(fit, trays$bench)
out$trials_spline <- table_of(glm(update(formula, . ~ ns(dose, 3)), binomial, trays, control = tight))
fit <- glm(formula, quasibinomial, trays, control = tight)
out$trials_quasi <- t_table(fit)
out$trials_dispersion <- summary(fit)$dispersion

lines <- sapply(out, jsonlite::toJSON, digits = I(10), auto_unbox = TRUE)
writeLines(c("{", paste0('"', names(out), '": ', lines, collapse = ",\n"), "}"), "answers.json")
